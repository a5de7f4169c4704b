<Configuration>
  <Appenders>
    <JDBC name="database" tableName="events" ignoreExceptions="false">
      <ConnectionFactory class="io.inorder.clients.Log4jJdbcApp" method="getConnection"/>
      <Column name="id" pattern="%message"/>
      <Column name="created_at" pattern="%date{UNIX_MILLIS}"/>
    </JDBC>
  </Appenders>
  <Loggers>
    <Logger name="events" level="info">
      <AppenderRef ref="database"/>
    </Logger>
    <Root level="off"/>
  </Loggers>
</Configuration>
